choices: [standard]
