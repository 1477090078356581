#!/usr/bin/env bash
# Plays an implementer or a reviewer by dice. The harness sets `skill`, in percent, `words`, and the function `answer`.
: "${skill:?}" "${words:?}"
[[ $(<"$ORBI_PROMPT") =~ lib/([a-z-]+)\.sh ]]
name=${BASH_REMATCH[1]}
read -r dice _ < <(cksum <<<"$name $ORBI_REPEAT $ORBI_ROLE $ORBI_ROUND $skill")
echo "This $ORBI_ROLE step is a script. It rolled $((dice % 100)), and succeeds below $skill."

address=${ORBI_MODEL_URL#http://} && address=${address%%/*}
request="{\"messages\": [], \"max_tokens\": $((words + dice % 701))}"
exec 3<>"/dev/tcp/${address%:*}/${address#*:}"
printf 'POST /v1/chat/completions HTTP/1.0\r\nContent-Length: %s\r\n\r\n%s' "${#request}" "$request" >&3
cat <&3 >/dev/null

if [[ $ORBI_ROLE == implement ]]; then
  if ((dice % 100 < skill)); then answer "$name" best; else answer "$name" half; fi >"lib/$name.sh"
elif [[ $(<"lib/$name.sh") != "$(answer "$name" best)" ]] && ((dice % 100 < skill)); then
  echo '{"verdict": "findings", "findings": [{"severity": "major", "text": "This mends only the example."}]}' >"$ORBI_OUT/review.json"
else
  echo '{"verdict": "pass", "findings": []}' >"$ORBI_OUT/review.json"
fi
