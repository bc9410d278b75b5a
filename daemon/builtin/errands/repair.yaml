# One try at branches that pass alone and fail together.
stages:
  - name: repair
    kind: agent
    produces: change
    prompt: repair
  - name: gate
    kind: gate
