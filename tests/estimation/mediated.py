"""Models of mediation with curves, whose true effects come from setting the exposure in the same units."""

import numpy as np
import pandas as pd
from scipy.special import expit

import dagstudio

PLAIN = "z -> {x m y}  x -> m -> y  x -> y"


def coin(rng, logit):
    return (rng.random(len(logit)) < expit(logit)).astype(float)


class Shape:
    """Each method draws a variable. The mediators are a dict of columns."""

    arrows, effect, mediators = PLAIN, "natural", ("m",)

    def x(self, rng, z):
        return coin(rng, 0.6 * z)

    def w(self, rng, z, x):
        return np.zeros(len(z))

    def m(self, rng, z, x, w):
        return {"m": 0.5 + x + 0.5 * z + rng.normal(size=len(z))}

    def y(self, rng, z, x, w, m):
        return 0.5 * x + m + 0.8 * x * m + z + rng.normal(size=len(z))

    def frame(self, rows, seed):
        rng = np.random.default_rng(seed)
        z = rng.uniform(-1.7, 1.7, rows)
        x = self.x(rng, z)
        w = self.w(rng, z, x)
        m = self.m(rng, z, x, w)
        return pd.DataFrame(dict(z=z, x=x, w=w, **m, y=self.y(rng, z, x, w, **m)))

    def mean(self, own, source):
        stream = np.random.default_rng
        z = stream(0).uniform(-1.7, 1.7, 400_000)
        own, source = own + 0 * z, source + 0 * z
        m = self.m(stream(2), z, source, self.w(stream(1), z, source))
        return self.y(stream(4), z, own, self.w(stream(3), z, own), **m).mean()

    def truth(self, level=1):
        low, middle, high = self.mean(0, 0), self.mean(level, 0), self.mean(level, level)
        return middle - low, high - middle

    def estimate(self, frame, part="indirect", **options):
        model = dagstudio.parse(f"dag {{ x [exposure] y [outcome] {self.arrows} }}")
        return dagstudio.estimate(
            model, frame, effect=f"{self.effect}-{part}", mediator=self.mediators, **options
        )


class Curved(Shape):
    def m(self, rng, z, x, w):
        return {
            "m": x * (0.6 + 0.3 * z)
            + np.abs(z)
            + rng.exponential(size=len(z)) * 0.5
            + rng.normal(size=len(z))
        }

    def y(self, rng, z, x, w, m):
        return 0.5 * x + 0.5 * m**2 + x * np.sin(m) + z**2 + rng.normal(size=len(z))


class Binary(Shape):
    def m(self, rng, z, x, w):
        return {"m": coin(rng, 1.5 * x + 0.5 * z - 1)}

    def y(self, rng, z, x, w, m):
        return coin(rng, 0.3 * x + m + 0.6 * x * m + 0.5 * z - 1.5)


class BinaryOutcome(Shape):
    y = Binary.y


class TwoMediators(Shape):
    arrows, mediators = f"{PLAIN}  {{z x m}} -> k -> y", ("m", "k")

    def m(self, rng, z, x, w):
        m = 0.7 * x + 0.5 * z + rng.normal(size=len(z))
        return {
            "m": m,
            "k": np.array(list("abc"))[np.digitize(m / 2 + x / 2 + rng.normal(size=len(z)), [0, 1])],
        }

    def y(self, rng, z, x, w, m, k):
        return x + m * (k == "b") - 2 * (k == "c") + m + z**2 + rng.normal(size=len(z))


class NoIndirect(Shape):
    def y(self, rng, z, x, w, m):
        return x + z**2 + rng.normal(size=len(z))


class Witness(Shape):
    arrows, effect = f"{PLAIN}  {{z x}} -> w -> {{m y}}", "interventional"

    def w(self, rng, z, x):
        return 0.8 * x + 0.4 * z**2 + rng.exponential(size=len(z))

    def m(self, rng, z, x, w):
        return {"m": 0.4 * x + 0.5 * w + 0.3 * z + rng.normal(size=len(z))}

    def y(self, rng, z, x, w, m):
        return 0.5 * x + m + w + 0.5 * w * m + 0.4 * x * m + z**2 + rng.normal(size=len(z))


class BinaryWitness(Witness):
    def w(self, rng, z, x):
        return coin(rng, 1.5 * x + z - 0.7)

    def m(self, rng, z, x, w):
        return {"m": coin(rng, 0.5 * x + 2 * w - 1)}

    def y(self, rng, z, x, w, m):
        return 0.5 * x + m + w + 2 * w * m + z**2 + rng.normal(size=len(z))


class Dose(Shape):
    def x(self, rng, z):
        return 1 + 0.5 * z**2 + rng.normal(size=len(z))

    def truth(self):
        """The slopes of `y`, at the means of the dose and the mediator."""
        dose = 1 + 0.5 * 1.7**2 / 3
        return 0.5 + 0.8 * (0.5 + dose), 1 + 0.8 * dose


class ThreeArms(Shape):
    def x(self, rng, z):
        return np.digitize(0.5 * z + rng.normal(size=len(z)), [-0.5, 0.5]).astype(float)

    def m(self, rng, z, x, w):
        return {"m": 0.5 * x + 0.5 * z + rng.normal(size=len(z))}
