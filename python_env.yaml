# The environment that `mlflow run` builds, unless it is given --env-manager local.
build_dependencies: [pip]
dependencies: ["."]
