# Written by culprit eval --fit. A step's score is the sum of its features, each from 0 to 1, times these weights.
version: 1
weights:
  finding:              1.03 # a detector suspects it, for more than an error or a claim
  unsupported_claim:    0.52 # it wrote a claim of the answer that the sources do not bear out, with no failure to force a guess
  standing_change:      2.24 # it asked for a change, other than one that failed and was retried
  accepted_change:      2.01 # it made a change that worked
  early_change:         0.73 # a standing change, fading with each one
  troubled_change:      1.26 # its change was turned down for good, stood in the way of a later one, or was made again
  failure:              0.99 # it or its call failed, found nothing, or searched for the wrong thing; fades
  fatal_result:         2.00 # the model call that read its result was refused
  unused_result:        0.88 # no later step used a value from its look-up; fades
  pretence:             1.17 # it speaks of assumed or made-up data; fades
  new_value:            0.89 # it wrote a figure, date, id or address that nothing had supplied
  first_names:          1.27 # it was the first to pick names out of a result
  answer_origin:        0.80 # the share of the answer's words that it wrote first
  last_reading:         1.19 # it read the last look-up and searched no further, in a run that changed nothing
  conclusion:           1.22 # it is the answer, and all the steps before it only gathered
  after_stall:         -0.99 # it came after a look-up that brought nothing new
