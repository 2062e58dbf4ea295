"""The main path. `Recorder.record` takes calls, and `Advisor.advise` uses what it returned."""
