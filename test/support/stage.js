// `patch` keeps the nodes and changes what they show, as a virtual DOM does.
export const STAGE = `<div id=app></div><script>
  function patchNode(node, model) {
    if (node.nodeName !== model.nodeName) return node.replaceWith(model);
    if (node.nodeType === 3) return void (node.data = model.data);
    if (node !== app) for (const { name, value } of model.attributes) node.setAttribute(name, value);
    const [have, want] = [[...node.childNodes], [...model.childNodes]];
    want.forEach((child, index) => have[index] ? patchNode(have[index], child) : node.append(child));
    for (const extra of have.slice(want.length)) extra.remove();
  }
  function patch(html) { const model = document.createElement("div"); model.innerHTML = html; patchNode(app, model) }
  function redraw(html) { app.innerHTML = html }
  onclick = (event) => saw([...app.querySelectorAll("button")].indexOf(event.target));
</script>`;
