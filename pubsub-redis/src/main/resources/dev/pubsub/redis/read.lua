-- Reads entries from a log, up to about ARGV[5] bytes: XRANGE alone can only count entries.
-- ARGV[1] and ARGV[3] name the logs that the start, ARGV[2], and the end, ARGV[4], belong to.
-- Answers with the log's name, then for each entry its stream id, the number of strings that follow, and those.
local name = redis.call('HGET', KEYS[2], 'name') or ''
local reply = {name}
if name ~= ARGV[3] then
  return reply
end

local start, room, count = name == ARGV[1] and ARGV[2] or '-', tonumber(ARGV[5]), 1
repeat
  local entries = redis.call('XRANGE', KEYS[1], start, ARGV[4], 'COUNT', count)
  for _, entry in ipairs(entries) do
    local size = 0
    reply[#reply + 1] = entry[1]
    reply[#reply + 1] = #entry[2]
    for _, value in ipairs(entry[2]) do
      reply[#reply + 1] = value
      size = size + #value
    end
    -- The charge for each entry keeps a page of tiny ones from holding up the server.
    start, room, count = '(' .. entry[1], room - math.max(size, 256), size < 1024 and 16 or 1
    if room <= 0 then
      break
    end
  end
until #entries == 0 or room <= 0
return reply
