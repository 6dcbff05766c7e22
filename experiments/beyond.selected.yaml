# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: pca/pairs-only
  dataset: mnist
  data_origin: original
  valid_error: 18.382500000000007
  settings: {components: 30}
- method: ae/pairs-only
  dataset: mnist
  data_origin: original
  valid_error: 18.06750000000001
  settings: {masking: 0.3, pretrain_rate: 0.03, widths: 100}
- method: sugar/pairs-tuning
  dataset: mnist
  data_origin: original
  valid_error: 18.83749999999999
  settings: {alpha: 0.01, epsilon: 1, masking: 0.0, pretrain_rate: 0.03, widths: 60}
- method: embednn-i/pairs-tuning
  dataset: mnist
  data_origin: original
  valid_error: 20.635000000000005
  settings: {finetune_decay: 0.1, finetune_rate: 0.002, margin: 7, widths: 30}
- method: embednn-i/pairs-unused
  dataset: mnist
  data_origin: original
  valid_error: 15.265
  settings: {finetune_decay: 0.0, finetune_rate: 0.01, margin: 7, widths: 100}
- method: sugar-plus
  dataset: rectangles
  data_origin: original
  valid_error: 1.0
  settings:
    adversarial: 0.08
    field: 60
    learn_exponent: true
    masking: 0.2
    rate: 0.006
    steps: 3000
    widths: [512, 256]
- method: sugar-plus
  dataset: convex
  data_origin: original
  valid_error: 8.7
  settings: {adversarial: null, field: 0, learn_exponent: null, masking: null, rate: null,
    steps: 5000, widths: null}
- method: sugar-plus
  dataset: mnist-basic
  data_origin: rebuilt
  valid_error: 0.7
  settings: {adversarial: null, field: 0, learn_exponent: null, masking: null, rate: null,
    steps: 5000, widths: null}
- method: sugar-plus
  dataset: mnist-rot
  data_origin: rebuilt
  valid_error: 4.7
  settings: {adversarial: null, field: 0, learn_exponent: null, masking: null, rate: null,
    steps: 5000, widths: null}
- method: sugar-plus
  dataset: mnist-back-rand
  data_origin: rebuilt
  valid_error: 4.4
  settings: {adversarial: null, field: 0, learn_exponent: null, masking: null, rate: null,
    steps: 5000, widths: null}
