# mdatagen is not run on this file: it would only write a test, in a package named after the folder of the checkout.
type: culprit
display_name: Culprit
github_project: culprit/culprit

status:
  disable_codecov_badge: true
  class: pkg
  stability:
    alpha: [traces, logs]
