choices: [minmax]
