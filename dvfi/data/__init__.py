"""Read, type, prepare and split a table; built-in datasets; catalogues."""
