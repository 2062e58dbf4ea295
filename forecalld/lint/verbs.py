"""The words that count as a description's opening verb. NOTICE credits the list."""

_LISTED = """
7z abort accept add adjust alert alias allocate allow amend annotate announce answer append apply
approve archive arrange ask assign attach audit authenticate authorize avoid awk backup ban base64
batch bc benchmark bg bill bind bisect blame block blur bold book branch broadcast browse build bulk
bump bundle bunzip2 buy bzip2 cal calculate cancel cat catch charge check checkout cherry chgrp
chmod choose chown classify clean clear click clone close cluster cmp column comm comment commit
compact compare complete compress compute configure confirm connect contain convert copy correct
count cp crawl create crop csplit curl cut date dc debug decide decline decode decompress decrypt
delegate delete deliver demand demote deny deploy deprecate describe deselect destroy detach df diff
dig disable disconnect discount dispatch display downgrade download draw drop du echo edit egrep
elevate embed emit enable encode encrypt end enhance env error escalate estimate exchange exclude
execute exit explain export expr extract fail fc fetch fg fgrep file filter find finger finish fire
fix flag flip flush fmt fold follow fork format forward free fsck ftp gc generate geocode geolocate
get getopts git give gpg grab grade grant grep groups gunzip gzip hand hash head hexdump hide
highlight history hold hotfix id ignore impersonate import include init initialize initiate insert
inspect install invite invoice invoke italic jobs join keep kick kill last leave let like link list
ln load locate lock log login logout lookup lower ls mail map mark md5sum measure merge mesg migrate
mirror mkdir monitor mount move mute mv navigate nc netcat nice nl nohup notes notify nslookup od
offer omit open openssl optimize order organize parse paste patch pause pay permit pick pin ping
pipe place plan pop position post pr predict prevent price printenv printf profile promote prune ps
publish pull purge push put query quit quote raise randomize rank rar rate read rebase receive
reconnect record recover redirect redo reflog refund refuse register reject release remind remote
remove rename render renice reorder repair replace reply report request require reschedule reserve
reset resize resolve respond restore resume retrieve return rev reverse revert review revoke rm
rmdir rollback rotate route rsync run save scale scan schedule score scp scrape search sed seed
select sell send sendmail set setup sftp sha1sum sha256sum share sharpen shift ship shortlog show
shuffle sign signin signout signup skip sleep snapshot socat sort source split squash ssh start
stash stat status stop store stream strike strings submit submodule subscribe succeed summarize swap
switch sync tac tag tail take talk tar tax teardown tee telnet terminate test throw time toggle top
toss touch tr traceroute track trade translate trigger tune type unalias unassign unban unbind
unblock underline undo unfollow unhide uninstall uninvite uniq unlike unlink unlock unmark unmount
unmute unpin unpublish unrar unregister unschedule unset unshare unsubscribe untag untar unwrap unxz
unzip update upgrade upload uptime upvote use users vacuum validate verify vote w wait wall warn wc
wget whereis which who whoami whois worktree wrap write xargs xxd xz zip
"""
VERBS = frozenset(_LISTED.split())
