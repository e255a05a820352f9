-- Fails unless this user may run what append.lua needs beyond a mark. KEYS are as there; ARGV are topics' channels.
local commands = {
  {'XADD', KEYS[1], '*', 'v1', ''},
  {'XTRIM', KEYS[1], 'MINID', '0'},
  {'HSET', KEYS[2], 'head', ''},
}
for _, channel in ipairs(ARGV) do
  commands[#commands + 1] = {'PUBLISH', channel, ''}
end
for _, command in ipairs(commands) do
  if not redis.acl_check_cmd(unpack(command)) then
    return redis.error_reply('NOPERM this user may not run ' .. command[1] .. ' on ' .. command[2])
  end
end
return 'OK'
