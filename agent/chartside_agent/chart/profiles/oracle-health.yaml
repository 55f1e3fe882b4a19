# Oracle Health Millennium. It follows the published R4 documentation, and was not run against Millennium.
format: 1
name: oracle-health
server:
  # The most Observations that it puts on a page
  page_size: 200
  unsupported: [_offset, _sort, _summary, _total]
