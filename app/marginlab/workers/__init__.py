"""The pool of worker processes, in which long jobs run and can be cancelled."""
