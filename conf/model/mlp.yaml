name: mlp
estimator: sklearn.neural_network.MLPClassifier
params:
  max_iter: 100
space:
  hidden_layer_sizes: {choices: [32, 64, 128]}
  alpha: {low: 0.0001, high: 3.0, log: true}
  learning_rate_init: {low: 0.001, high: 0.03, log: true}
start: {hidden_layer_sizes: 64, alpha: 0.3, learning_rate_init: 0.005}
