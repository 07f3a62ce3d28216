class CaptureAgent:
    def __init__(self, index):
        self.index = index

    def register_initial_state(self, state):
        self.start = state.get_agent_position(self.index)

    def observation_function(self, state):
        return state.make_observation(self.index)

    def get_action(self, state):
        return self.choose_action(state)
