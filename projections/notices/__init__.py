"""Notices: flat records of what a business cares about, and how far each webhook has had them.

None is stored. Each is drawn from one event of the log, with a few facts from the projections.
"""
