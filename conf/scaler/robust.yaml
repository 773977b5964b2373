choices: [robust]
