# HAPI FHIR's JPA server. It follows HAPI's published behaviour, and was not run against HAPI.
format: 1
name: hapi
server:
  # A search that reaches the fetch limit just ends, with no next link, and the limit varies with the request.
  always_count: true
