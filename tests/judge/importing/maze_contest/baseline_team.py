from contest.capture_agents import CaptureAgent


class Walker(CaptureAgent):
    """Walks towards the other half, and turns aside as the noise tells it."""

    def choose_action(self, state):
        legal = state.get_legal_actions(self.index)
        ahead = "West" if self.index % 2 else "East"
        noise = sum(state.agent_distances)
        return ahead if ahead in legal and noise % 3 else legal[noise % len(legal)]


def create_team(first, second, is_red):
    return [Walker(first), Walker(second)]
