choices: [none]
