"""Both ends of `/sync`, by which a team's members swap what they have learned."""
