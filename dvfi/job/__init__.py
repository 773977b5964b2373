"""One run, from a split to its files. Nothing here knows of MLflow, Hydra or the terminal."""
