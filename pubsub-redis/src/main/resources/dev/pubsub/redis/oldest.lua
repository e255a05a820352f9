-- Answers with the id of a log's oldest entry, or with nothing if the log is gone.
local name, entry = redis.call('HGET', KEYS[2], 'name'), redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1]
return name and entry and {name .. '-' .. entry[1]} or {}
