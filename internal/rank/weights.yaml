# Written by culprit eval --fit. A step's score is the sum of its features, each from 0 to 1, times these weights.
version: 1
weights:
  finding:              1.20 # a detector suspects it, for more than an error or a claim
  unsupported_claim:    0.85 # it wrote a claim of the answer that the sources do not bear out, with no failure to force a guess
  standing_change:      1.88 # it asked for a change, other than one that failed and was retried
  accepted_change:      1.91 # it made a change that worked
  early_change:         1.12 # a standing change, fading with each one
  troubled_change:      1.27 # its change was turned down for good, stood in the way of a later one, or was made again
  failure:              1.11 # it or its call failed, found nothing, or searched for the wrong thing; fades
  fatal_result:         1.59 # the model call that read its result was refused
  unused_result:        0.96 # no later step used a value from its look-up; fades
  pretence:             1.23 # it speaks of assumed or made-up data; fades
  new_value:            0.91 # it wrote a figure, date, id or address that nothing had supplied
  first_names:          1.25 # it was the first to pick names out of a result
  answer_origin:        1.03 # the share of the answer's words that it wrote first
  last_reading:         1.22 # it read the last look-up and searched no further, in a run that changed nothing
  conclusion:           1.22 # it is the answer, and all the steps before it only gathered
  after_stall:         -1.01 # it came after a look-up that brought nothing new
