choices: [simple]
