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
  valid_error: 14.1
  settings: {adversarial: 0.02, field: 60, learn_exponent: false, masking: 0.05, reconstruction: 0}
- method: sugar-plus
  dataset: mnist-basic
  data_origin: rebuilt
  valid_error: 1.75
  settings: {adversarial: 0.15, field: 60, learn_exponent: true, masking: 0.3, reconstruction: 0.02}
