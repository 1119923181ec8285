<!-- ruleid: template-html-binding -->
<p v-html="comment.text"></p>
<!-- ok: template-html-binding -->
<p v-html="DOMPurify.sanitize(comment.text)"></p>
