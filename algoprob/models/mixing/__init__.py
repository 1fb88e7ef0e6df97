"""Context mixing: `contexts` says what is looked at, `histories` what is kept, `model` how it is weighed."""
