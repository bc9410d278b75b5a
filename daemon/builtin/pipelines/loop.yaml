# One brief, a slice at a time. Each round is a fresh agent, the gate and a review.
repeat:
  until: <promise>NO MORE TASKS</promise>
  stalls: 3
stages:
  - name: implement
    kind: agent
    produces: change
    prompt: round
  - name: gate
    kind: gate
    findings: implement
  - name: advisory
    kind: gate
    advisory: true
    findings: implement
  - name: review
    kind: agent
    produces: verdict
    prompt: review
    claim: <review>OK</review>
    findings: implement
    rounds: 3
