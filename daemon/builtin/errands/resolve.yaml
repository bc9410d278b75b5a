# One try at a merge conflict.
stages:
  - name: resolve
    kind: agent
    produces: change
    prompt: resolve
    claim: <promise>ALREADY DONE</promise>
  - name: gate
    kind: gate
