if (matchMedia("(prefers-color-scheme: dark)").matches) {
  document.documentElement.classList.add("dark-mode");
}

SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#app",
  deepLinking: true,
  // The default would send the document to an outside validator.
  validatorUrl: null,
  // Only the key given under Authorize counts here, not a dashboard's sign-in.
  requestInterceptor: (request) => Object.assign(request, { credentials: "omit" }),
});
