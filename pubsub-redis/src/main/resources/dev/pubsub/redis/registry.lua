-- Leases and member rows. ARGV is the start of every key, the operation, and the operation's own arguments.
-- All keys share the hash tag of those in KEYS. docs/formats-redis.md describes them.
local leases, state, prefix = KEYS[1], KEYS[2], ARGV[1]
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local operations = {}

local function epoch()
  return redis.call('HGET', state, 'epoch') or ''
end

local function delete(lease)
  local owned = prefix .. 'owned:' .. lease
  for _, row in ipairs(redis.call('SMEMBERS', owned)) do
    local member, topic = string.match(row, '^([^ ]*) (.*)')
    redis.call('HDEL', prefix .. 'members:' .. topic, lease .. ' ' .. member)
  end
  redis.call('DEL', owned, prefix .. 'lease:' .. lease)
  redis.call('ZREM', leases, lease)
end

function operations.register(lease, ttl, node)
  redis.call('ZADD', leases, now + ttl, lease)
  redis.call('HSET', prefix .. 'lease:' .. lease, 'node', node, 'seen', now, 'epoch', epoch())
  return 1
end

function operations.renew(lease, ttl)
  for _, expired in ipairs(redis.call('ZRANGE', leases, '-inf', now, 'BYSCORE', 'LIMIT', 0, 100)) do
    delete(expired)
  end
  -- A restart or a failover may have lost the lease's latest rows, so its node has to register anew.
  local expiry = redis.call('ZSCORE', leases, lease)
  if not expiry or tonumber(expiry) <= now or redis.call('HGET', prefix .. 'lease:' .. lease, 'epoch') ~= epoch() then
    return 0
  end
  -- A script that starts by deleting may go on at maxmemory, and a renewal takes no more room.
  redis.call('ZREM', leases, lease)
  redis.call('ZADD', leases, now + ttl, lease)
  redis.call('HSET', prefix .. 'lease:' .. lease, 'seen', now)
  return 1
end

function operations.release(lease)
  delete(lease)
  return 1
end

function operations.leases()
  local reply = {}
  for _, lease in ipairs(redis.call('ZRANGE', leases, now + 1, '+inf', 'BYSCORE')) do
    local node, seen = unpack(redis.call('HMGET', prefix .. 'lease:' .. lease, 'node', 'seen'))
    if node and seen then
      reply[#reply + 1] = node
      reply[#reply + 1] = tonumber(seen)
    end
  end
  return reply
end

-- Takes a topic, a member and a row for each change. An empty row deletes.
function operations.write(lease)
  -- A lease that is gone comes back as expired, so that these rows are cleaned up too.
  redis.call('ZADD', leases, 'NX', 0, lease)
  local owned = prefix .. 'owned:' .. lease
  for i = 4, #ARGV, 3 do
    local topic, member, row = ARGV[i], ARGV[i + 1], ARGV[i + 2]
    if row == '' then
      redis.call('HDEL', prefix .. 'members:' .. topic, lease .. ' ' .. member)
      redis.call('SREM', owned, member .. ' ' .. topic)
    else
      redis.call('SADD', owned, member .. ' ' .. topic)
      redis.call('HSET', prefix .. 'members:' .. topic, lease .. ' ' .. member, row)
    end
  end
  return 1
end

-- Takes a topic, a lease and a member for each row.
function operations.rows()
  local reply = {}
  for i = 3, #ARGV, 3 do
    reply[#reply + 1] = redis.call('HGET', prefix .. 'members:' .. ARGV[i], ARGV[i + 1] .. ' ' .. ARGV[i + 2]) or nil
  end
  return reply
end

return operations[ARGV[2]](ARGV[3], ARGV[4], ARGV[5])
