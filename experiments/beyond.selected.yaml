# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: sugar-plus
  dataset: rectangles
  data_origin: original
  valid_error: 0.5
  settings: {adversarial: 0.15, field: 60, learn_exponent: true, masking: 0.3, rate: 0.006,
    reconstruction: 0.02, steps: 1500, widths: null}
- method: sugar-plus
  dataset: convex
  data_origin: original
  valid_error: 11.9
  settings:
    adversarial: 0.03
    field: 60
    learn_exponent: false
    masking: 0
    rate: 0.004
    reconstruction: 0
    steps: 2500
    widths: [1024, 128]
- method: sugar-plus
  dataset: mnist-basic
  data_origin: rebuilt
  valid_error: 1.75
  settings: {adversarial: 0.15, field: 60, learn_exponent: true, masking: 0.3, rate: 0.006,
    reconstruction: 0.02, steps: 5000, widths: null}
- method: sugar-plus
  dataset: mnist-rot
  data_origin: rebuilt
  valid_error: 7.25
  settings: {adversarial: 0.15, field: 60, learn_exponent: true, masking: 0.3, rate: 0.006,
    reconstruction: 0.02, steps: 5000, widths: null}
- method: sugar-plus
  dataset: mnist-back-rand
  data_origin: rebuilt
  valid_error: 8.4
  settings: {adversarial: 0.15, field: 60, learn_exponent: true, masking: 0.3, rate: 0.006,
    reconstruction: 0.02, steps: 5000, widths: null}
