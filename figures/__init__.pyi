from .cost import plot_cost as plot_cost
from .saving import save as save
from .social import plot_social_cost as plot_social_cost
from .social import plot_social_policy as plot_social_policy
from .social import plot_social_simplex as plot_social_simplex
