apiVersion: v2
name: chartside
description: Cited answers to clinicians' questions, from the hospital's own FHIR server
type: application
version: 0.1.0
appVersion: 0.1.0
# For sidecar containers, and the sleep before a stop.
kubeVersion: ">=1.30.0-0"
