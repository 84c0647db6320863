"""Exposures that are set one after another: at several times, or with a mediator that is then held."""
