"""Keeps programs that were written against a release working. Our own code never imports this.

`moved.py` says where each old module and name is now, and `finder.py` applies that table. The
other modules are thin adapters, each of which gives today's code an older form.
"""
