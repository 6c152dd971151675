-- Sends pushes to players. Arguments: a list of {uid, push}.

for _, notice in ipairs((...)) do push_to(player_of(notice[1]), 'gateway', notice[2]) end
