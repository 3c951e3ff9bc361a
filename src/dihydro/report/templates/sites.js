"use strict";
// The script of a report. It only ever reads or sets users' text as text.
// A page that inserts a report calls startReport with an element that holds it, and gets its Report.
const startReport = (() => {
{% include "report/trna-names.js" %}

{% include "report/search.js" %}

{% include "report/notation.js" %}

{% include "report/table.js" %}

{% include "report/figure.js" %}

{% include "report/lists.js" %}

return startReport;
})();
document.documentElement.classList.add("js");
startReport(document);
