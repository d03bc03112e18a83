# Written by culprit eval --fit. A step's score is the sum of its features, each from 0 to 1, times these weights.
version: 1
weights:
  finding:              1.06 # a detector suspects it, for more than an error or a claim
  unsupported_claim:    0.67 # it wrote a claim of the answer that the sources do not bear out, with no failure to force a guess
  standing_change:      2.82 # it asked for a change, other than one that failed and was retried
  accepted_change:      1.38 # it made a change that worked
  early_change:         0.75 # the same, fading with each change
  failure:              1.25 # it or its call failed, or found nothing; fades
  fatal_result:         1.53 # the model call that read its result was refused
  unused_result:        0.71 # no later step used a value from its look-up; fades
  pretence:             1.19 # it speaks of assumed or made-up data; fades
  new_value:            0.86 # it wrote a figure, date, id or address that nothing had supplied
  first_names:          1.38 # it was the first to pick names out of a result
  answer_origin:        0.72 # the share of the answer's words that it wrote first
  conclusion:           1.81 # it is the answer, and all the steps before it only gathered
  late:                -0.57 # how deep in the run it lies, up to 30 decisions
