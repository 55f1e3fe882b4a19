"""The writes that must be one step, in Lua."""

SWAP = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
for i, key in ipairs(KEYS) do redis.call('SET', key, ARGV[i + 1]) end
return 1
"""
"""Sets every key, if the first still holds what was read."""

ADD = """
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) end
return redis.call('EXPIRE', KEYS[1], ARGV[3])
"""

RESEAL = """
if ARGV[1] == '' then
  if redis.call('GET', KEYS[1]) ~= ARGV[2] then return 0 end
  redis.call('SET', KEYS[1], ARGV[3], 'KEEPTTL')
else
  if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
end
return 1
"""
"""Replaces a record, or one of a group's, unless it has changed. It keeps its expiry."""
