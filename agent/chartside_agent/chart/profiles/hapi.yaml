# HAPI FHIR's JPA server. It follows HAPI's published behaviour, and was not run against HAPI.
format: 1
name: hapi
server:
  # A search that reaches the server's fetch limit just ends, with no next link.
  always_count: true
