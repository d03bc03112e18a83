# Written by culprit eval --fit. A step's score is the sum of its features, each from 0 to 1, times these weights.
version: 1
weights:
  finding:              1.38 # a detector suspects it, for more than an error or a claim
  unsupported_claim:   -0.57 # it wrote a claim of the answer that the sources do not bear out
  standing_change:      2.72 # it asked for a change, other than one that failed and was retried
  accepted_change:      1.32 # it made a change that worked
  early_change:         0.91 # the same, fading with each change
  failure:              1.26 # it or its call failed; fades
  fatal_result:         1.29 # the model call that read its result was refused
  unused_result:        0.95 # no later step used a value from its look-up; fades
  pretence:             1.25 # it speaks of assumed or made-up data; fades
  new_value:            0.73 # it wrote a figure, date, id or address that nothing had supplied
  first_names:          1.54 # it was the first to pick names out of a result
  answer_origin:        0.31 # the share of the answer's words that it wrote first
