-- Appends a batch to a partition's log and publishes its slices. With no slices it is a mark: it checks the server
-- and tidies up. Either way it answers with the id of the newest entry. docs/formats-redis.md describes the keys.
--
-- ARGV is the nine settings below, then every slice's frame, then every slice's channel. In a mark, 'after' is the
-- sender's last confirmed sequence, and 'sizes' is the name and epoch of the log that confirmed it.
local log, state = KEYS[1], KEYS[2]
local publish, wideChannel = ARGV[1], ARGV[2]
local logSize, logAge = tonumber(ARGV[3]), tonumber(ARGV[4])
local sender, sequence = ARGV[5], tonumber(ARGV[6])
local cost, sizes, after = tonumber(ARGV[7]), ARGV[8], tonumber(ARGV[9])
local count = (#ARGV - 9) / 2

local clock = redis.call('TIME')
local stamp = clock[1] .. string.sub('00000' .. clock[2], -6, -4)
local now = tonumber(stamp)

-- The log is trimmed a chunk at a time, which spares a record of every entry's size and age. 'sealed' is the bytes
-- in full chunks and 'open' those in the newest, which was begun at the time 'opened' and last added to at 'written'.
local version, name, epoch, head, sealed, open, opened, written, taken = unpack(redis.call(
  'HMGET', state, 'version', 'name', 'epoch', 'head', 'sealed', 'open', 'opened', 'written', sender))
taken = taken and tonumber(string.match(taken, '^%d+')) or 0
sealed, open, opened, written = tonumber(sealed), tonumber(open), tonumber(opened), tonumber(written)

local function fail(message)
  error(redis.error_reply(message))
end

if version and version ~= '1' then
  fail('REFUSED ' .. state .. ' was written by a newer release of this library')
end

-- Adds an entry. False if that stream id cannot be had, since somebody deleted the stream or wrote past us.
local function add(id, ...)
  local added = redis.pcall('XADD', log, 'NOMKSTREAM', id, 'v1', ...)
  if type(added) ~= 'table' then
    return added
  elseif not string.find(added.err, 'equal or smaller') and not string.find(added.err, 'last possible ID') then
    error(added)
  end
  return false
end

local function server()
  if not redis.acl_check_cmd then
    fail('REFUSED the server is too old: Redis 7 or Valkey is needed')
  end
  local info = redis.call('INFO', 'server', 'replication', 'cluster')
  if string.find(info, '\ncluster_enabled:1', 1, true) and publish == 'PUBLISH' then
    fail('MOVED the server is part of a Cluster')
  elseif not string.find(info, '\nrole:master', 1, true) then
    fail('READONLY the server is a replica')
  end
  return string.match(info, '\nrun_id:(%x+)'), string.match(info, '\nmaster_replid:(%x+)'),
    not string.find(info, '\nsecond_repl_offset:-1', 1, true)
end

-- Starts an epoch with an empty entry, so that no id is used twice and a reader sees that entries may be lost.
local function begin(wiped)
  local run, history = server()
  local random = redis.sha1hex(run .. clock[1] .. clock[2] .. log)
  local millis = epoch and math.max(now, string.sub(epoch, 1, -7) + 1) or now
  epoch = string.format('%.0f%06d', millis, tonumber(string.sub(random, 13, 19), 16) % 1000000)
  head = epoch .. '-0'
  if wiped or not add(head, '') then
    redis.call('XLEN', log) -- Fails, and so spares the key, if it is not a stream.
    redis.call('DEL', log)
    redis.call('XADD', log, head, 'v1', '')
    name, sealed, open, opened = string.sub(random, 1, 12), 0, 0, now
    redis.call('HSET', state, 'version', '1', 'name', name, 'sealed', 0, 'chunks', '', 'opened', now, 'dropped', now)
  end
  open, written = open + 64, now
  redis.call('HSET', state, 'epoch', epoch, 'head', head, 'run', run, 'history', history, 'open', open, 'written', now)
end

-- Drops the oldest chunks while the log is too large or they are too old. No chunk holds the newest entry.
local function trim(newChunk)
  local chunks = redis.call('HGET', state, 'chunks') .. newChunk
  local keepFrom, dropped
  while true do
    local lastEpoch, last, bytes, time, rest = string.match(chunks, '^(%d+)%-(%d+) (%d+) (%d+),(.*)')
    if not rest or (sealed + open <= logSize and tonumber(time) >= now - logAge) then
      break
    end
    keepFrom, dropped = string.format('%s-%.0f', lastEpoch, last + 1), time
    chunks, sealed = rest, sealed - bytes
  end
  if keepFrom then
    redis.call('XTRIM', log, 'MINID', keepFrom)
    redis.call('HSET', state, 'chunks', chunks, 'sealed', sealed, 'dropped', dropped)
  elseif newChunk ~= '' then
    redis.call('HSET', state, 'chunks', chunks, 'sealed', sealed)
  end
end

-- A link's batches follow its marks on one connection, so only marks and transactions need to look at the server.
if not version then
  begin(true)
elseif sequence == 0 then
  local run, history, promoted = server()
  local lastRun, lastHistory = unpack(redis.call('HMGET', state, 'run', 'history'))
  if redis.call('XLEN', log) == 0 then
    begin(true)
  elseif run ~= lastRun or (promoted and history ~= lastHistory) then
    begin(false)
  elseif taken < after and string.sub(sizes, 1, #name) == name and sizes ~= name .. '-' .. epoch then
    -- An old primary went on confirming this sender's batches after the readers here had been told of the failover.
    begin(false)
  end
end

if count == 0 then
  trim('')
  local dropped = tonumber(redis.call('HGET', state, 'dropped'))
  if written < now - logAge and (dropped < written or redis.call('XLEN', log) > 1) then
    redis.call('XTRIM', log, 'MINID', head)
    redis.call('HSET', state, 'dropped', written)
  end
  -- Every sender marks when it connects, so a sample each time keeps the forgettable ones few.
  local forgetBefore = math.min(dropped, now - logAge)
  local sample = redis.call('HRANDFIELD', state, 32, 'WITHVALUES')
  for i = 1, #sample, 2 do
    if string.sub(sample[i], 1, 7) == 'sender:' and tonumber(string.match(sample[i + 1], '%d+$')) < forgetBefore then
      redis.call('HDEL', state, sample[i])
    end
  end
  return name .. '-' .. head
end

if sequence > 0 and sequence <= taken then
  return name .. '-' .. head
end

-- Nothing is rolled back, so a batch must not be stored if what follows would be refused.
local function need(command, target, ...)
  if not redis.acl_check_cmd(command, target, ...) then
    fail('NOPERM this user may not run ' .. command .. ' on ' .. target)
  end
end
local wide = publish == 'SPUBLISH'
-- One who may publish to a topic of just a NUL may publish to all, and that spares a check for each slice.
if not redis.acl_check_cmd(publish, wideChannel .. '\0', '') then
  for i = 10 + count, #ARGV do
    need(publish, ARGV[i], '')
  end
  if wide then
    need(publish, wideChannel, '')
  end
end
if taken == 0 then
  need('HSET', state, 'head', '')
end

-- Stored ahead of the batch that it was sent behind, it would make that one look like a repeat.
if taken < after then
  fail('TRYAGAIN the batch before this one was not stored')
end

-- A field for each frame spares a copy, but Lua cannot pass 8,000 arguments, and joins long strings slowly.
local fields, each, last = {sizes}, math.ceil(count / 3500), 9 + count
for i = 10, last, each do
  fields[#fields + 1] = 'd'
  fields[#fields + 1] = each == 1 and ARGV[i] or table.concat(ARGV, '', i, math.min(last, i + each - 1))
end
local id = add(epoch .. '-*', unpack(fields))
if not id or string.sub(id, -2) == '-0' then
  begin(true)
  id = add(epoch .. '-*', unpack(fields))
end

-- Lua copies and hashes every new string, so a large frame follows its header as a message of its own.
local header = '@1 ' .. name .. '-' .. id .. ' '
local call = redis.call
for i = 10, 9 + count do
  local frame, channel = ARGV[i], ARGV[i + count]
  if #frame < 2048 then
    frame = header .. frame
  else
    call(publish, channel, header)
    if wide then
      call(publish, wideChannel, header)
    end
  end
  call(publish, channel, frame)
  wide = wide and call(publish, wideChannel, frame) > 0
end

local newChunk = ''
if open + cost > logSize / 16 or opened < now - logAge / 16 then
  newChunk = string.format('%s %.0f %.0f,', head, open, written)
  sealed, open = sealed + open, 0
  call('HSET', state, 'opened', stamp)
end
open = open + cost
call('HSET', state, 'head', id, 'open', open, 'written', stamp, sender, ARGV[6] .. ' ' .. stamp)
if newChunk ~= '' or sealed + open > logSize then
  trim(newChunk)
end
return name .. '-' .. id
