choices: [simple, normalizer, robust, minmax, standard]
