"""Estimates from samples that were not drawn at random from the population: trials and case-control studies."""
