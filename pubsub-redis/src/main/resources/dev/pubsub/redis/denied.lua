-- Answers with the places, from 0, of the channels on which this user may not publish. ARGV is the command that
-- publishes, then the channels.
local denied = {}
for i = 2, #ARGV do
  if not redis.acl_check_cmd(ARGV[1], ARGV[i], '') then
    denied[#denied + 1] = i - 2
  end
end
return denied
