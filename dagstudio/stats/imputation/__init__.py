"""Multiple imputation that keeps curves and interactions.

Each variable is modelled from those before it, with the outcome last, and a gap is drawn given all the models that
its variable is in (Ibrahim et al. 1999; Bartlett et al. 2015). A confounder that acts by its square is therefore
imputed on both sides of its minimum, which no regression of the confounder on the outcome would do.
"""
