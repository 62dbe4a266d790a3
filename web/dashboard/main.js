import { Dashboard } from "./dashboard.js";
import { OrderDialog } from "./order_dialog.js";

const dialog = new OrderDialog(() => dashboard.refresh());
const dashboard = new Dashboard("", (order) => dialog.propose(order));
document.body.prepend(dashboard.element, dialog.element);
