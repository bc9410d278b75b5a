# An agent makes the change; afkd gates it; a second agent reviews it.
stages:
  - name: implement
    kind: agent
    produces: change
    prompt: implement
    claim: <promise>ALREADY DONE</promise>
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
