# Written by culprit eval --fit. A step's score is the sum of its features, each from 0 to 1, times these weights.
version: 1
weights:
  model_call:           0.27 # it is a model call
  early:               -1.14 # it comes early in the run
  first_write:          2.72 # it made the run's first change
