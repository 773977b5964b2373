choices: [normalizer]
