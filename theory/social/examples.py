"""Models of social learning that the figures and the audit share.

They are reconstructions: the available text of Krishnamurthy gives no parameters.
"""

from .model import SocialModel

THREE_THRESHOLDS = SocialModel(
    P=[[1, 0], [0.05, 0.95]],
    B=[[0.9, 0.1], [0.1, 0.9]],
    c=[[4.57, 5.57], [2.57, 0]],
    f=3,
    d=1.25,
    rho=0.98,
)
"""A geometric change time, for which the optimal policy has three thresholds."""

THREE_STATES = THREE_THRESHOLDS.changed(
    P=[[1, 0, 0], [0.1, 0.85, 0.05], [0, 0.1, 0.9]], f=[0, 3, 5], d=2, rho=0.99
)
"""The same agents, with a change time of two phases."""
