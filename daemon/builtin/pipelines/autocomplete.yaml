# From an objective to a sealed change: plan it, build its slices side by side, then judge the whole.
corrections: 3
seal: true
stages:
  - name: spec
    produces: document
    prompt: spec
  - name: clarify
    produces: document
    prompt: clarify
    claim: "Decision coverage: CLEAR"
  - name: temper
    produces: document
    prompt: temper
  - name: define
    produces: slices
    prompt: define
    drift: clarify
  - name: vet
    produces: document
    prompt: vet
    claim: <review>OK</review>
    findings: define
  - name: build
    kind: build
    pipeline: quick
    findings: define
  - name: implement
    produces: change
    need: on_findings
    prompt: implement
    claim: <promise>ALREADY DONE</promise>
  - name: prove
    kind: gate
    findings: implement
  - name: polish
    produces: change
    need: optional
    prompt: polish
  - name: review
    produces: verdict
    prompt: review
    claim: <review>OK</review>
    findings: implement
    rounds: 20
